#pragma once

namespace tensorscope {

class InferContext;
class KernelContext;

/// The shape rule and the kernel of every op that parses tf.Example or tf.SequenceExample records.
void inferExamples(InferContext& c);
void parseExamples(KernelContext& c);

}  // namespace tensorscope
