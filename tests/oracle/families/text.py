"""Strings, hashes, Unicode, and the parsing of records."""
import gzip
import math
import zlib

import numpy as np
import tensorflow as tf

from drawing import COMPLEX, FLOATS, HALVES, INDICES, INTEGERS, NUMBERS, generator

ASCII = list("abcXYZ019 ,-")
UNICODE = ASCII + list("éßΣİ中😀\t")
FEATURE_TYPES = ["float32", "int64", "string"]


def texts(g, shape, pieces=UNICODE, shortest=0, longest=8):
    def text():
        return b"".join(tf.compat.as_bytes(g.choice(pieces)) for _ in range(g.integer(shortest, longest)))
    return strings([text() for _ in range(math.prod(shape))]).reshape(shape)


def strings(values):
    return np.array([tf.compat.as_bytes(value) for value in values], object)


def scalar(value):
    return strings([value]).reshape([])


def row_splits(g, rows, dtype="int64"):
    return g.array(np.cumsum([0] + [g.integer(0, 4) for _ in range(rows)]), dtype)


@generator("StringLower", "StringUpper")
def case(g, op):
    return g.op(op, input=texts(g, g.shape()), encoding=g.choice(["", "utf-8"]))


@generator("StringStrip")
def strip(g, op):
    return g.op(op, input=texts(g, g.shape(), list("a é\t\n\r\v\f")))


@generator("StringLength")
def length(g, op):
    return g.op(op, input=texts(g, g.shape()), unit=g.choice(["BYTE", "UTF8_CHAR"]))


@generator("Substr")
def substring(g, op):
    reach = 3
    if g.flag(0.2):
        g.may_be_refused()
        reach = 6
    shape, dtype = g.shape(max_rank=2, empty=False), g.choice(INDICES)
    bounds = g.choice([[], shape, shape[-1:]])
    return g.op(op, input=texts(g, shape, shortest=3), pos=g.values(bounds, dtype, -reach, reach),
                len=g.values(bounds, dtype, -1, 9), unit=g.choice(["BYTE", "UTF8_CHAR"]))


@generator("EncodeBase64", "DecodeBase64")
def base64(g, op):
    data = texts(g, g.shape(), [bytes([byte]) for byte in range(256)])
    encoded = g.op("EncodeBase64", input=data, pad=g.flag())
    return encoded if op == "EncodeBase64" else g.op(op, input=encoded)


@generator("RegexFullMatch", "StaticRegexFullMatch", "RegexReplace", "StaticRegexReplace")
def regex(g, op):
    patterns = [r"(\w*)", r"([a-c]+).*", r"(.)(.)", r"(\pL)", r"(?i)(x|y)?", r"()", r"(\s+)$"]
    if g.flag(0.1):
        g.may_be_refused()
        patterns = ["(a", "*"]
    wrap = str if op.startswith("Static") else scalar
    arguments = {"pattern": wrap(g.choice(patterns))}
    if op.endswith("Replace"):
        arguments.update(rewrite=wrap(g.choice(["", "_", r"<\1>", r"\0\0"])), replace_global=g.flag())
    return g.op(op, input=texts(g, g.shape(empty=False), longest=4), **arguments)


@generator("StringJoin")
def join(g, op):
    shape = g.shape()
    inputs = [texts(g, g.choice([shape, shape, []])) for _ in range(g.integer(1, 4))]
    return g.op(op, inputs=inputs, separator=g.choice(["", ", "]))


@generator("ReduceJoin")
def reduce_join(g, op):
    shape = g.shape()
    axes = [axis - g.choice([0, len(shape)]) for axis in g.sample(range(len(shape)))]
    return g.op(op, inputs=texts(g, shape, longest=2), reduction_indices=g.array(axes, "int32"), keep_dims=g.flag(),
                separator=g.choice(["", "|"]))


@generator("UnsortedSegmentJoin")
def segment_join(g, op):
    shape, count = g.shape(min_rank=1, empty=False), g.integer(1, 4)
    ids = g.values(shape[:g.integer(1, len(shape))], g.choice(INDICES), 0, count - 1)
    return g.op(op, inputs=texts(g, shape, shortest=1, longest=2), segment_ids=ids,
                num_segments=g.array(count, g.choice(INDICES)), separator=g.choice(["", "|"]))


@generator("StringSplit")
def split(g, op):
    return g.op(op, input=texts(g, g.shape(1), list("ab, é")), delimiter=scalar(g.choice(["", " ", ", "])),
                skip_empty=g.flag())


@generator("StringSplitV2")
def split_v2(g, op):
    return g.op(op, input=texts(g, g.shape(1), list("ab,,  \t")), sep=scalar(g.choice(["", "", ",", ",,"])),
                maxsplit=g.choice([-1, -1, 0, 1, 2]))


@generator("StringNGrams")
def ngrams(g, op):
    splits, pad_width = row_splits(g, g.size(), g.choice(INDICES)), g.integer(-1, 3)
    return g.op(op, data=texts(g, [splits[-1]], longest=2), data_splits=splits, separator=g.choice(["", " "]),
                ngram_widths=g.sample(range(1, 6), g.integer(1, 3)), left_pad="<", right_pad=g.choice([">", ""]),
                pad_width=pad_width, preserve_short_sequences=pad_width >= 0 and g.flag())


@generator("AsString")
def as_string(g, op):
    dtype = g.choice(FLOATS * 3 + HALVES + COMPLEX + INTEGERS + ["bool", "string"])
    arguments = {"width": g.choice([-1, -1, 0, 3, 12]), "fill": g.choice(["", "", " ", "+", "-", "0", "#"])}
    if dtype in FLOATS + HALVES + COMPLEX:
        arguments.update(g.choice([{}, {"scientific": True}, {"shortest": True}]), precision=g.integer(-1, 9))
    reach = 10.0 ** g.integer(-6, 4) if dtype in FLOATS else 100
    return g.op(op, input=g.values(g.shape(), dtype, -reach, reach, special=True), **arguments)


@generator("StringFormat")
def string_format(g, op):
    dtypes = FLOATS + INDICES + HALVES + ["int8", "uint8", "uint64", "complex64", "bool", "string"]
    inputs = [g.values(g.shape(max_rank=3), g.choice(dtypes), special=True) for _ in range(g.integer(1, 3))]
    return g.op(op, inputs=inputs, template="<" + "{} and " * len(inputs), placeholder="{}",
                summarize=g.integer(-1, 3))


@generator("StringToNumber")
def to_number(g, op):
    dtype = g.choice(FLOATS + INDICES + ["uint32", "uint64"])
    spellings = ["0", "7", " 42 ", "007", "2147483647", "\t1\n"]
    if dtype in FLOATS:
        spellings += ["-1.5", "+.5", "1.", "1e3", "-2E-2", "inf", "-Infinity", "NaN", "1e999", "1e-999", "0x1A",
                      "1e-40"]
    if g.flag(0.4):
        g.may_be_refused()
        odd = ["", "-1", "+1", "1.5", "1 2", "--1", "+-1", "1e", "abc", "2147483648", "99999999999999999999", "0x"]
        return g.op(op, string_tensor=scalar(g.choice(odd)), out_type=dtype)
    return g.op(op, string_tensor=texts(g, g.shape(), spellings, 1, 1), out_type=dtype)


@generator("DecodeCSV")
def decode_csv(g, op):
    dtypes = [g.choice(FLOATS + INDICES + ["string"]) for _ in range(g.integer(2, 4))]
    delimiter, quotes = g.choice(",;\t"), g.flag(0.7)
    words = ["a b", "", "NA", f'"x{delimiter}""y"""' if quotes else 'x"y']
    numbers = ["1", "-20", " 3 ", "", "NA"] + ['"4"'] * quotes
    if g.flag(0.25):
        g.may_be_refused()
        words += ['"open', 'a"b', '"a"b', delimiter]
    shape = g.shape(max_rank=2)
    records = [delimiter.join(g.choice(words if dtype == "string" else numbers) for dtype in dtypes)
               for _ in range(math.prod(shape))]
    selected = sorted(g.sample(range(len(dtypes)))) if not g.refusable else []
    defaults = [g.values(g.choice([[], [1]]), dtypes[column]) for column in selected or range(len(dtypes))]
    return g.op(op, records=strings(records).reshape(shape), record_defaults=defaults, field_delim=delimiter,
                use_quote_delim=quotes, na_value="NA", select_cols=selected)


@generator("DecodeRaw", "DecodePaddedRaw")
def decode_raw(g, op):
    dtypes = FLOATS + HALVES + INDICES + ["int8", "int16", "uint8", "uint16"]
    dtype = g.choice(dtypes + COMPLEX * (op == "DecodeRaw"))
    size = tf.as_dtype(dtype).size * g.integer(1, 3)
    if op == "DecodeRaw":
        return g.op(op, bytes=texts(g, g.shape(), ASCII, size, size), out_type=dtype, little_endian=g.flag())
    return g.op(op, input_bytes=texts(g, g.shape(empty=False), ASCII, 0, size + 4), fixed_length=np.int32(size),
                out_type=dtype)


@generator("SerializeTensor", "ParseTensor")
def serialization(g, op):
    dtype = g.choice(NUMBERS + ["bool", "string"])
    value = g.values(g.shape(), dtype)
    if op == "SerializeTensor":
        return g.op(op, tensor=value)
    return g.op(op, serialized=scalar(tf.make_tensor_proto(value, dtype).SerializeToString()), out_type=dtype)


@generator("StringToHashBucket", "StringToHashBucketFast", "StringToHashBucketStrong")
def hash_bucket(g, op):
    arguments = {"string_tensor" if op == "StringToHashBucket" else "input": texts(g, g.shape(), longest=70)}
    if op.endswith("Strong"):
        arguments["key"] = [g.integer(-2**62, 2**62) for _ in range(2)]
    return g.op(op, num_buckets=g.choice([1, 97, 2**62]), **arguments)


@generator("Fingerprint")
def fingerprint(g, op):
    data = g.values(g.shape(min_rank=1, empty=False), g.choice(["string", "string", "float32", "uint8", "int64"]))
    return g.op(op, data=data, method=scalar("farmhash64"))


def sparse_column(g, rows):
    splits = row_splits(g, rows)
    indices = [[row, i] for row in range(rows) for i in range(splits[row + 1] - splits[row])]
    return (g.array(indices, "int64").reshape(-1, 2), g.values([len(indices)], g.choice(["string", "int64"])),
            g.array([rows, 4], "int64"))


@generator("SparseCross", "SparseCrossV2", "SparseCrossHashed")
def sparse_cross(g, op):
    rows, hashed = g.integer(1, 3), g.flag()
    indices, values, shapes = map(list, zip(*(sparse_column(g, rows) for _ in range(g.integer(1, 2)))))
    # TensorFlow crashes on a strong hash of dense numbers.
    dense_types = ["string"] if op == "SparseCrossHashed" and hashed else ["string", "int64"]
    dense = [g.values([rows, g.integer(1, 2)], g.choice(dense_types)) for _ in range(g.integer(0, 2))]
    buckets, out_type = g.choice([0, 1000]), "int64" if hashed else "string"
    arguments = {
        "SparseCross": dict(hashed_output=hashed, num_buckets=buckets, hash_key=g.integer(0, 2**40), out_type=out_type,
                            internal_type=out_type),
        "SparseCrossV2": dict(sep=scalar("+")),
        "SparseCrossHashed": dict(num_buckets=np.int64(buckets), strong_hash=np.bool_(hashed),
                                  salt=g.values([2], "int64", 0, 2**40)),
    }
    return g.op(op, indices=indices, values=values, shapes=shapes, dense_inputs=dense, **arguments[op])


@generator("RaggedCross")
def ragged_cross(g, op):
    rows, hashed, split_type = g.integer(1, 3), g.flag(), g.choice(INDICES)
    order = "".join(g.choice("RSD") for _ in range(g.integer(1, 3)))
    splits = [row_splits(g, rows, split_type) for _ in range(order.count("R"))]
    sparse = [sparse_column(g, rows) for _ in range(order.count("S"))]
    return g.op(op, ragged_values=[g.values([s[-1]], g.choice(["string", "int64"])) for s in splits],
                ragged_row_splits=splits, sparse_indices=[s[0] for s in sparse], sparse_values=[s[1] for s in sparse],
                sparse_shape=[s[2] for s in sparse], input_order=order, hashed_output=hashed,
                dense_inputs=[g.values([rows, 2], g.choice(["string", "int64"])) for _ in range(order.count("D"))],
                num_buckets=g.choice([0, 1000]) * hashed, hash_key=g.integer(0, 2**40),
                out_values_type="int64" if hashed else "string", out_row_splits_type=split_type)


def error_handling(g):
    errors = g.choice(["replace", "ignore", "strict"])
    if errors == "strict":
        g.may_be_refused()
    return {"errors": errors, "replacement_char": g.choice([0xFFFD, ord("?")])}


@generator("UnicodeDecode", "UnicodeDecodeWithOffsets", "UnicodeTranscode")
def unicode_decode(g, op):
    arguments = error_handling(g)
    encoding = g.choice(["UTF-8", "UTF-8", "UTF-16-BE", "UTF-32-LE", "ISO-8859-1"])
    pieces = [piece.encode(encoding, "replace") for piece in UNICODE] + [b"\xff", b"\xe4\xb8"] * g.flag()
    if op == "UnicodeTranscode":
        arguments["output_encoding"] = g.choice(["UTF-8", "UTF-16-BE", "UTF-32-BE"])
    elif op == "UnicodeDecode":  # TensorFlow crashes on offsets with int32 splits.
        arguments["Tsplits"] = g.choice(INDICES)
    return g.op(op, input=texts(g, g.shape(max_rank=2), pieces), input_encoding=encoding,
                replace_control_characters=g.flag(), **arguments)


@generator("UnicodeEncode")
def unicode_encode(g, op):
    arguments, splits = error_handling(g), row_splits(g, g.size(), g.choice(INDICES))
    codes = [ord(piece) for piece in UNICODE] + [-1, 0xD800, 0xFFFF, 0x110000] * g.flag()
    return g.op(op, input_values=g.array([g.choice(codes) for _ in range(splits[-1])], "int32"), input_splits=splits,
                output_encoding=g.choice(["UTF-8", "UTF-16-BE", "UTF-32-BE"]), **arguments)


@generator("UnicodeScript")
def unicode_script(g, op):
    low, high = g.choice([(-2, 0x52F), (0x4E00, 0x9FA5), (0x110000, 0x110009)])
    return g.op(op, input=g.values(g.shape(), "int32", low, high))


class Features:
    """Random descriptions of features, and records that fit them but for a rare mistake."""

    def __init__(self, g, prefix, ragged, padded=False):
        self.g = g
        self.prefix = prefix
        self.types = {kind: [g.choice(FEATURE_TYPES) for _ in range(g.integer(kind == "dense", 2))]
                      for kind in ["sparse", "dense"] + ["ragged"] * ragged}
        self.shapes = [g.choice([[], [2], [2, 1]] + [[-1], [-1, 2]] * padded) for _ in self.types["dense"]]
        self.optional = [-1 in shape or g.flag() for shape in self.shapes]

    def keys(self, kind):
        return [f"{self.prefix}{kind}{i}" for i in range(len(self.types[kind]))]

    def defaults(self):
        return [self.g.values([] if -1 in shape else shape if optional else [0], dtype)
                for dtype, shape, optional in zip(self.types["dense"], self.shapes, self.optional)]

    def type_attributes(self):
        attributes = {"sparse_types": self.types["sparse"],
                      "dense_shapes": [[None if size < 0 else size for size in shape] for shape in self.shapes]}
        if "ragged" in self.types:
            attributes.update(ragged_value_types=self.types["ragged"],
                              ragged_split_types=[self.g.choice(INDICES) for _ in self.types["ragged"]])
        return {self.prefix + name: value for name, value in attributes.items()}

    def key_arguments(self, wrap):
        return {f"{self.prefix}{kind}_keys": wrap(self.keys(kind)) for kind in self.types}

    def fill(self, features_for):
        """`features_for(key)` gives the Feature messages to fill."""
        g = self.g
        for kind, dtypes in self.types.items():
            for i, (key, dtype) in enumerate(zip(self.keys(kind), dtypes)):
                if g.flag(0.3 if kind != "dense" or self.optional[i] else 0.1 * g.refusable):
                    continue
                shape = self.shapes[i] if kind == "dense" else [-1]
                for feature in features_for(key):
                    count = math.prod(g.integer(0, 3) if size < 0 else size for size in shape)
                    self.set_values(feature, dtype, count)

    def set_values(self, feature, dtype, count):
        if self.g.flag(0.05 * self.g.refusable):
            dtype, count = self.g.choice(FEATURE_TYPES), count + 1
        values = {"float32": feature.float_list, "int64": feature.int64_list, "string": feature.bytes_list}[dtype]
        values.SetInParent()
        values.value.extend(self.g.values([count], dtype).tolist())


def batch_of(g, op, make_record):
    shape = [] if "Single" in op or (op.endswith("V2") and g.flag(0.3)) else [g.integer(op != "ParseExample", 3)]
    records = [make_record().SerializeToString(deterministic=True) for _ in range(math.prod(shape))]
    return strings(records).reshape(shape)


@generator("ParseExample", "ParseExampleV2", "ParseSingleExample")
def parse_example(g, op):
    if g.flag(0.2):
        g.may_be_refused()
    features = Features(g, "", ragged=op.endswith("V2"), padded=True)

    def make_record():
        example = tf.train.Example()
        features.fill(lambda key: [example.features.feature[key]])
        return example

    arguments = features.key_arguments(strings if op.endswith("V2") else list)
    if op != "ParseSingleExample":
        arguments["names"] = strings([])
    if op != "ParseExample":
        arguments["num_sparse"] = len(features.types["sparse"])
    return g.op(op, serialized=batch_of(g, op, make_record), dense_defaults=features.defaults(), **arguments,
                **features.type_attributes())


@generator("ParseSequenceExample", "ParseSequenceExampleV2", "ParseSingleSequenceExample")
def parse_sequence_example(g, op):
    if g.flag(0.2):
        g.may_be_refused()
    is_v2, is_single = op.endswith("V2"), "Single" in op
    context, lists = Features(g, "context_", is_v2), Features(g, "feature_list_", is_v2)

    def make_record():
        example = tf.train.SequenceExample()
        context.fill(lambda key: [example.context.feature[key]])
        lists.fill(lambda key: [example.feature_lists.feature_list[key].feature.add() for _ in range(g.integer(1, 3))])
        return example

    arguments = {"feature_list_dense_types": lists.types["dense"],
                 "debug_name": scalar("") if is_single else strings([])}
    for group in context, lists:
        arguments.update(group.key_arguments(strings if is_v2 else list), **group.type_attributes())
    optional = [key for key, is_optional in zip(lists.keys("dense"), lists.optional) if is_optional]
    arguments["feature_list_dense_missing_assumed_empty"] = (
        g.array(lists.optional, "bool") if is_v2 else strings(optional) if is_single else optional)
    if not is_single:
        arguments.update(Ncontext_sparse=len(context.types["sparse"]), Nfeature_list_sparse=len(lists.types["sparse"]),
                         Nfeature_list_dense=len(lists.shapes))
    if not is_single and not is_v2:
        arguments["Ncontext_dense"] = len(context.shapes)
    records = batch_of(g, op, make_record)
    results = g.op(op, serialized=records, context_dense_defaults=context.defaults(), **arguments)
    # For one record, TensorFlow leaves the splits between records uninitialized.
    return [result for name, result in results._asdict().items()
            if records.ndim or not name.endswith(("row_splits", "outer_splits"))]


@generator("DecodeCompressed")
def decompress(g, op):
    kind = g.choice(["", "ZLIB", "GZIP"])
    plain = [text * g.choice([1, 3 if g.small else 9000]) for text in texts(g, [g.size(1, 3)], shortest=1)]
    packed = {"": bytes, "ZLIB": zlib.compress, "GZIP": lambda text: gzip.compress(text, mtime=0) * g.integer(1, 2)}
    return g.op(op, bytes=strings(map(packed[kind], plain)), compression_type=kind)
