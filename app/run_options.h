#pragma once

#include "app/command.h"
#include "app/run_setup.h"

namespace tensorscope {

/// Options that `run` and `eval` share.
inline constexpr Option inputOption{.name = "--input",
                                    .value = "[NAME=]VALUE",
                                    .help =
                                        "Feed the only input, or any tensor by its name: a picture, sound or tensor "
                                        "file, or an expression such as [[1, 2]], zeros or random",
                                    .repeats = true};
inline constexpr Option inputsOption{"--inputs", "FILE", "Feed each tensor of an archive to the input of its name"};
inline constexpr Option pixelsOption{
    "--pixels", "SCALE", "Scale pictures to 0-255, 0-1, -1-1, imagenet or caffe (default: what suits the model)"};
inline constexpr Option bgrOption{"--bgr", "", "Give pictures' channels as blue, green, red"};
inline constexpr Option rateOption{"--rate", "HZ", "Resample sounds to this rate (default: the model's, if it tells)"};
inline constexpr Option featureOption{.name = "--feature",
                                      .value = "NAME=VALUES",
                                      .help = "Set a feature of the tf.Example that the model parses",
                                      .repeats = true};
inline constexpr Option targetOption{
    .name = "--target", .value = "OP", .help = "Run this op before the fetches, for its effect", .repeats = true};
inline constexpr Option initOption{"--init", "", "Give variables and tables their values from their initializers"};
inline constexpr Option threadsOption{"--threads", "N", "Use N threads (default: all cores)"};

/// All but the fetches.
RunDescription describeInputs(const Arguments& arguments);
void applyThreadsOption(const Arguments& arguments);
/// The path that `option` gives, if any. Throws before the work, rather than after, if it names no tensor format.
std::string tensorOutputPath(const Arguments& arguments, const Option& option);

}  // namespace tensorscope
