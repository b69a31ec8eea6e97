#pragma once

#include "core/base/callback.h"
#include "core/tensor/tensor.h"

#include <QString>
#include <QTest>

namespace tensorscope {

/// The path of a file below tests/data. Tests run in the project's root.
std::string dataPath(std::string_view relative);

/// The message of the Error that `work` throws; empty if it throws none.
QString errorOf(Callback<void()> work);

/// Lets QCOMPARE print these.
char* toString(const Shape& shape);
char* toString(DType dtype);

}  // namespace tensorscope

/// Fails the test unless `statement` throws an Error whose message holds `text`.
#define VERIFY_ERROR(statement, text)                                                \
    do {                                                                             \
        const QString message = ::tensorscope::errorOf([&] { statement; });          \
        QVERIFY2(message.contains(text), qPrintable("the message was: " + message)); \
    } while (false)
