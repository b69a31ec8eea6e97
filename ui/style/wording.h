#pragma once

#include "core/tensor/tensor.h"

#include <QString>

#include <string_view>

namespace tensorscope::ui {

/// Laying out a megabyte of text would stall the window.
constexpr std::size_t mostShownBytes = 2000;

/// Bytes from a model as one line of bounded length, with whatever cannot be shown escaped.
QString shown(std::string_view bytes);
QString shown(DType dtype);
QString shown(const Shape& shape);
/// "float32 [?, 10]".
QString shown(DType dtype, const Shape& shape);

/// One of the core's messages, which may have several lines, with a capital letter and in the window's terms.
QString sentence(std::string_view message);

QString fileNameOf(std::string_view path);
/// What the model at a path is called in tabs and lists.
QString modelTitle(std::string_view path);

/// A tool tip that shows `text` as it is. Qt would take anything that looks like HTML for markup.
QString plainToolTip(const QString& text);
/// For tabs, menus and buttons, where a single & marks a shortcut.
QString withoutMnemonics(QString text);

/// "12,345".
QString countText(Index count);
/// "1 op", "12,345 ops".
QString countText(Index count, const QString& noun);
/// "25.6 M".
QString roughCountText(double count);
/// Four significant digits.
QString numberText(double number);
/// "12.5%" for 0.125.
QString percentText(double share);
/// "3.2 ms".
QString durationText(double seconds);

}  // namespace tensorscope::ui
