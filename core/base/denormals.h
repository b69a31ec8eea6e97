#pragma once

namespace tensorscope {

/// While it lives, this thread and the workers that help it treat denormal floats as zero, or do not.
/// TensorFlow runs graphs that way, and arithmetic on denormals is slow.
class DenormalScope {
public:
    explicit DenormalScope(bool flushes);
    ~DenormalScope();
    DenormalScope(const DenormalScope&) = delete;
    DenormalScope& operator=(const DenormalScope&) = delete;

    static bool isFlushing();

private:
    bool outer_;
};

}  // namespace tensorscope
