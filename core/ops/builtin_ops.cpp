#include "core/ops/builtin_ops.h"

namespace tensorscope {

// Declared here and in no header, so that adding a family recompiles no other.
void registerBasicOps(OpRegistry& ops);
void registerArithmeticOps(OpRegistry& ops);
void registerTranscendentalOps(OpRegistry& ops);
void registerActivationOps(OpRegistry& ops);
void registerLogicOps(OpRegistry& ops);
void registerCastOps(OpRegistry& ops);
void registerReductionOps(OpRegistry& ops);
void registerSegmentOps(OpRegistry& ops);
void registerShapeOps(OpRegistry& ops);
void registerFillingOps(OpRegistry& ops);
void registerJoiningOps(OpRegistry& ops);
void registerSliceOps(OpRegistry& ops);
void registerPaddingOps(OpRegistry& ops);
void registerReorderingOps(OpRegistry& ops);
void registerGatherOps(OpRegistry& ops);
void registerScatterOps(OpRegistry& ops);
void registerVariableOps(OpRegistry& ops);
void registerRoutingOps(OpRegistry& ops);
void registerFusedElementwiseOp(OpRegistry& ops);
void registerStringEditingOps(OpRegistry& ops);
void registerStringSplittingOps(OpRegistry& ops);
void registerStringFormattingOps(OpRegistry& ops);
void registerUnicodeOps(OpRegistry& ops);
void registerHashingOps(OpRegistry& ops);
void registerDecodingOps(OpRegistry& ops);
void registerExampleOps(OpRegistry& ops);
void registerMatMulOps(OpRegistry& ops);
void registerConvolutionOps(OpRegistry& ops);
void registerEinsumOps(OpRegistry& ops);
void registerSoftmaxOps(OpRegistry& ops);
void registerNormalizationOps(OpRegistry& ops);
void registerPoolingOps(OpRegistry& ops);
void registerPatchOps(OpRegistry& ops);
void registerLstmOps(OpRegistry& ops);
void registerGruOps(OpRegistry& ops);
void registerCudnnOps(OpRegistry& ops);
void registerCtcOps(OpRegistry& ops);
void registerDataFormatOps(OpRegistry& ops);
void registerResizeOps(OpRegistry& ops);
void registerCropOps(OpRegistry& ops);
void registerProjectiveOps(OpRegistry& ops);
void registerColourOps(OpRegistry& ops);
void registerImageCodingOps(OpRegistry& ops);
void registerSuppressionOps(OpRegistry& ops);
void registerWavOps(OpRegistry& ops);

const OpRegistry& builtinOps() {
    static const OpRegistry registry = [] {
        OpRegistry ops;
        registerBasicOps(ops);
        registerArithmeticOps(ops);
        registerTranscendentalOps(ops);
        registerActivationOps(ops);
        registerLogicOps(ops);
        registerCastOps(ops);
        registerReductionOps(ops);
        registerSegmentOps(ops);
        registerShapeOps(ops);
        registerFillingOps(ops);
        registerJoiningOps(ops);
        registerSliceOps(ops);
        registerPaddingOps(ops);
        registerReorderingOps(ops);
        registerGatherOps(ops);
        registerScatterOps(ops);
        registerVariableOps(ops);
        registerRoutingOps(ops);
        registerFusedElementwiseOp(ops);
        registerStringEditingOps(ops);
        registerStringSplittingOps(ops);
        registerStringFormattingOps(ops);
        registerUnicodeOps(ops);
        registerHashingOps(ops);
        registerDecodingOps(ops);
        registerExampleOps(ops);
        registerMatMulOps(ops);
        registerConvolutionOps(ops);
        registerEinsumOps(ops);
        registerSoftmaxOps(ops);
        registerNormalizationOps(ops);
        registerPoolingOps(ops);
        registerPatchOps(ops);
        registerLstmOps(ops);
        registerGruOps(ops);
        registerCudnnOps(ops);
        registerCtcOps(ops);
        registerDataFormatOps(ops);
        registerResizeOps(ops);
        registerCropOps(ops);
        registerProjectiveOps(ops);
        registerColourOps(ops);
        registerImageCodingOps(ops);
        registerSuppressionOps(ops);
        registerWavOps(ops);
        return ops;
    }();
    return registry;
}

}  // namespace tensorscope
