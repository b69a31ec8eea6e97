"""Resizing and warping, colours, image files and boxes."""
import io
import struct
import zlib

import numpy as np
import PIL.Image
import tensorflow as tf

from drawing import FLOATS, generator

PIXELS = ["float32", "float32", "float64", "float16", "uint8", "int8", "int32", "int64"]
FILTERS = ["lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic"]


def images(g, dtype="float32"):
    if not g.small and g.flag(0.1):  # far from the origin, a position's last bit shows in the result
        return g.values([1, *g.sample([2, g.integer(300, 900)], 2), 1], dtype)
    return g.values([g.integer(1, 2), g.size(), g.size(), g.choice([1, 2] if g.small else [1, 2, 3, 4, 19])], dtype)


def new_size(g):
    return g.array([g.size(), g.size()] if g.small else [g.integer(1, g.choice([14, 14, 200])), g.size()], "int32")


def alignment(g):
    return g.choice([{}, {"align_corners": True}, {"half_pixel_centers": True}])


def scaling(g):
    return dict(scale=g.values([2], "float32", 0.3, 3), translation=g.values([2], "float32", -1, 1),
                kernel_type=g.choice(FILTERS), antialias=g.flag())


@generator("ResizeNearestNeighbor", "ResizeBilinear", "ResizeBicubic")
def resize(g, op):
    g.tolerance(5e-5)
    return g.op(op, images=images(g, g.choice(PIXELS)), size=new_size(g), **alignment(g))


@generator("ResizeArea")
def resize_area(g, op):
    x = images(g, g.choice(PIXELS))
    g.tolerance(5e-5)
    return g.op(op, images=x, size=new_size(g), align_corners=min(x.shape[1:3]) > 1 and g.flag())


@generator("ScaleAndTranslate")
def scale_and_translate(g, op):
    g.tolerance(2e-4)
    return g.op(op, images=images(g, g.choice(PIXELS)), size=new_size(g), **scaling(g))


@generator("ResizeNearestNeighborGrad")
def nearest_grad(g, op):
    g.tolerance(1e-4)
    return g.op(op, grads=images(g, g.choice(FLOATS + ["int32", "uint8"])), size=new_size(g), **alignment(g))


@generator("ResizeBilinearGrad", "ResizeBicubicGrad", "ScaleAndTranslateGrad")
def resize_grad(g, op):
    scales = op == "ScaleAndTranslateGrad"
    original = images(g, "float32" if scales else g.choice(FLOATS))
    gradient = g.values([len(original), *new_size(g), original.shape[3]])
    g.tolerance(2e-4)
    return g.op(op, grads=gradient, original_image=original, **(scaling(g) if scales else alignment(g)))


@generator("CropAndResize", "CropAndResizeGradImage", "CropAndResizeGradBoxes")
def crop(g, op):
    x, count, size = images(g, g.choice(PIXELS)), g.integer(0, 3), new_size(g)
    boxes = g.values([count, 4], "float32", -0.2, 1.2)
    if "Boxes" not in op and g.flag():  # on a pixel, the slope is a matter of rounding
        boxes = boxes.clip(0, 1)
    arguments = dict(boxes=boxes, box_ind=g.values([count], "int32", 0, len(x) - 1))
    method = g.choice(["bilinear", "nearest"])
    g.tolerance(1e-3 if "Boxes" in op else 1e-4)
    if op == "CropAndResize":
        return g.op(op, image=x, crop_size=size, method=method, extrapolation_value=g.real(-1, 1), **arguments)
    arguments["grads"] = g.values([count, *size, x.shape[3]])
    if op == "CropAndResizeGradBoxes":
        return g.op(op, image=x, **arguments)
    return g.op(op, image_size=g.array(x.shape, "int32"), T=g.choice(FLOATS), method=method, **arguments)


@generator("ImageProjectiveTransformV2", "ImageProjectiveTransformV3")
def projective_transform(g, op):
    x = images(g, g.choice(FLOATS + ["uint8", "int32"]))
    transforms = g.values([g.choice([1, len(x)]), 8], "float32", -2, 2) * np.float32([1, 1, 4, 1, 1, 4, 0.02, 0.02])
    g.tolerance(1e-5)
    extra = {"fill_value": g.array(g.real(0, 5), "float32")} if op.endswith("V3") else {}
    return g.op(op, images=x, transforms=transforms.round() if g.flag(0.3) else transforms, output_shape=new_size(g),
                interpolation=g.choice(["NEAREST", "BILINEAR"]),
                fill_mode=g.choice(["CONSTANT", "NEAREST", "REFLECT", "WRAP"]), **extra)


def colours(g, shape, dtype="float32", low=0):
    pixels = g.values(shape + [3], dtype, low, 1)
    return (pixels * 2).round() / 2 if g.flag(0.3) else pixels


@generator("RGBToHSV", "HSVToRGB")
def convert_colours(g, op):
    return g.op(op, images=colours(g, g.shape(max_rank=3), g.choice(FLOATS), g.choice([0, -1])))


@generator("AdjustHue", "AdjustSaturation", "AdjustContrastv2")
def adjust_colours(g, op):
    name = {"AdjustHue": "delta", "AdjustSaturation": "scale", "AdjustContrastv2": "contrast_factor"}[op]
    pixels = colours(g, g.shape(min_rank=2, max_rank=3), low=g.choice([0, -1]))
    return g.op(op, images=pixels, **{name: g.array(g.real(-1, 2), "float32")})


@generator("AdjustContrast")
def adjust_clipped_contrast(g, op):
    tf.import_graph_def(tf.compat.v1.GraphDef(versions={"producer": 1}))  # the last version with this op
    return g.op(op, images=images(g, g.choice(["float32", "uint8", "int16"])), contrast_factor=g.real(0, 2),
                min_value=-1.0, max_value=4.0)


def pixels_of(g, channels, dtype="uint8"):
    largest = 4 if g.small else 40
    return g.values([g.integer(1, largest), g.integer(1, largest), channels], dtype, 0, 65535)


def png_file(g):
    """Any colour type at any depth, with or without a transparent colour."""
    kind, channels, depths = g.choice([(0, 1, [1, 2, 4, 8, 16]), (2, 3, [8, 16]), (3, 1, [1, 2, 4, 8]),
                                       (4, 2, [8, 16]), (6, 4, [8, 16])])
    bits, height, width = g.choice(depths), g.size(), g.size()
    rows = b"".join(b"\0" + g.rng.bytes(-(-width * channels * bits // 8)) for _ in range(height))
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, bits, kind, 0, 0, 0))]
    if kind == 3:
        chunks.append((b"PLTE", g.rng.bytes(3 << bits)))
    if kind < 4 and g.flag():
        chunks.append((b"tRNS", g.rng.bytes(2) if kind == 3 else b"\0\1" * channels))
    chunks += [(b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(f">I4s{len(data)}sI", len(data), name, data, zlib.crc32(name + data)) for name, data in chunks)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def jpeg_file(g):
    image = PIL.Image.fromarray(pixels_of(g, 3)).convert(g.choice(["RGB", "RGB", "L", "CMYK"]))
    return saved(image, "JPEG", quality=g.integer(30, 90), progressive=g.flag(), subsampling=g.integer(0, 2),
                 optimize=True)


def bmp_file(g):
    return saved(PIL.Image.fromarray(pixels_of(g, 4)).convert(g.choice(["RGB", "RGBA", "L"])), "BMP")


def gif_file(g):
    """Later frames change a part of the first, so that they are stored smaller or with gaps."""
    frames = [pixels_of(g, 3) & 0xc0]
    for _ in range(g.choice([0, 0, 2])):
        frames.append(frames[-1].copy())
        frames[-1][g.integer(0, len(frames[0]) - 1):, ::2] += 0x40
    first, *rest = (PIL.Image.fromarray(frame) for frame in frames)
    return saved(first, "GIF", save_all=True, append_images=rest, interlace=g.flag())


def contents(g, *makers):
    g.may_be_refused()
    data = g.choice(makers)(g)
    is_cut = g.flag(0.05) and not data.startswith(b"GIF")  # TensorFlow fills a cut GIF with whatever is in memory
    return np.array(data[:len(data) // 2] if is_cut else data, object)


@generator("DecodePng")
def decode_png(g, op):
    return g.op(op, contents=contents(g, png_file, png_file, png_file, jpeg_file, gif_file),
                channels=g.choice([0, 0, 1, 3, 4]), dtype=g.choice(["uint8", "uint16"]))


def jpeg_options(g):
    return dict(channels=g.choice([0, 1, 3]), fancy_upscaling=g.flag(),
                dct_method=g.choice(["", "INTEGER_FAST", "INTEGER_ACCURATE"]))


@generator("DecodeJpeg")
def decode_jpeg(g, op):
    return g.op(op, contents=contents(g, jpeg_file, jpeg_file, jpeg_file, png_file), ratio=g.choice([1, 1, 2, 4, 8]),
                **jpeg_options(g))


@generator("DecodeAndCropJpeg")
def decode_and_crop(g, op):
    file = contents(g, jpeg_file)
    window = [g.integer(0, 1 if g.small else 9) for _ in range(2)] + [g.size(), g.size()]
    return g.op(op, contents=file, crop_window=g.array(window, "int32"), **jpeg_options(g))


@generator("ExtractJpegShape")
def jpeg_shape(g, op):
    return g.op(op, contents=np.array(jpeg_file(g), object), output_type=g.choice(["int32", "int64"]))


@generator("DecodeBmp")
def decode_bmp(g, op):
    return g.op(op, contents=contents(g, bmp_file), channels=g.choice([0, 3, 4]))


@generator("DecodeGif")
def decode_gif(g, op):
    return g.op(op, contents=contents(g, gif_file, gif_file, png_file, jpeg_file))


@generator("DecodeImage")
def decode_image(g, op):
    return g.op(op, contents=contents(g, png_file, jpeg_file, bmp_file, gif_file), channels=g.choice([0, 0, 1, 3, 4]),
                dtype=g.choice(["uint8", "uint16", "float32"]), expand_animations=g.flag())


@generator("EncodePng")
def encode_png(g, op):
    """The bytes depend on the version of zlib, so they are decoded again."""
    dtype = g.choice(["uint8", "uint16"])
    file = g.op(op, image=pixels_of(g, g.integer(1, 4), dtype), compression=g.integer(-1, 9))
    return g.op("DecodePng", contents=file, dtype=dtype)


@generator("EncodeJpeg", "EncodeJpegVariableQuality")
def encode_jpeg(g, op):
    image, quality = pixels_of(g, g.choice([1, 3])), g.integer(0, 100)
    if op == "EncodeJpegVariableQuality":
        return g.op(op, images=image, quality=g.array(quality, "int32"))
    return g.op(op, image=image, quality=quality, progressive=g.flag(), optimize_size=g.flag(),
                chroma_downsampling=g.flag(), density_unit=g.choice(["in", "cm"]), x_density=g.integer(1, 600),
                xmp_metadata=g.choice(["", "<x/>"]))


@generator("NonMaxSuppression", "NonMaxSuppressionV2", "NonMaxSuppressionV3", "NonMaxSuppressionV4",
           "NonMaxSuppressionV5")
def suppression(g, op):
    version, count = int(op[-1]) if op[-1].isdigit() else 1, g.integer(0, 6 if g.small else 40)
    threshold = g.choice([0.0, 0.1, 0.3, 1.0])
    arguments = dict(boxes=g.values([count, 4]).round(g.choice([0, 5])), scores=g.values([count]).round(1),
                     max_output_size=np.int32(g.integer(0, 12)),
                     iou_threshold=threshold if version == 1 else np.float32(threshold))
    later = dict(score_threshold=np.float32(g.choice([-np.inf, 0])), pad_to_max_output_size=g.flag(),
                 soft_nms_sigma=np.float32(g.choice([0, 0.5])))
    return g.op(op, **arguments, **dict(list(later.items())[:max(version - 2, 0)]))


@generator("NonMaxSuppressionWithOverlaps")
def overlap_suppression(g, op):
    count = g.size(0)
    return g.op(op, overlaps=g.values([count, count], "float32", 0, 1), scores=g.values([count]),
                max_output_size=np.int32(g.integer(0, 6)), overlap_threshold=np.float32(g.real(0.3, 1)),
                score_threshold=np.float32(-2))


@generator("CombinedNonMaxSuppression")
def combined_suppression(g, op):
    batch, count, classes = g.integer(1, 2), g.size(), g.integer(1, 3)
    return g.op(op, boxes=g.values([batch, count, g.choice([1, classes]), 4], "float32", -0.2, 1.2),
                scores=g.values([batch, count, classes], "float32", 0, 1),
                max_output_size_per_class=np.int32(g.integer(1, 4)), max_total_size=np.int32(g.integer(1, 8)),
                iou_threshold=np.float32(g.real(0, 0.6)), score_threshold=np.float32(g.real(-0.5, 0.5)),
                pad_per_class=g.flag(), clip_boxes=g.flag())


@generator("DrawBoundingBoxes", "DrawBoundingBoxesV2")
def outlines(g, op):
    x = g.values([g.integer(1, 2), g.size(2), g.size(2), g.choice([1, 3, 4])], g.choice(["float32", "float16"]))
    boxes = g.values([len(x), g.integer(0, 2 if g.small else 12), 4], low=-0.3, high=0.6) + np.float32([0, 0, 0.6, 0.6])
    return g.op(op, images=x, boxes=boxes, **({"colors": g.values([g.integer(0, 3), 4])} if "V2" in op else {}))


@generator("ExtractGlimpse", "ExtractGlimpseV2")
def glimpse(g, op):
    x, is_scaled = images(g), g.flag()
    size = g.array([g.integer(1, side) for side in x.shape[1:3]], "int32")
    return g.op(op, input=x, size=size, offsets=g.values([len(x), 2], low=-1, high=1 if is_scaled else 2),
                centered=g.flag(), normalized=is_scaled, uniform_noise=False, noise="zero")
