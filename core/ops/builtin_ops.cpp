#include "core/ops/builtin_ops.h"

namespace tensorscope {

// Declared here and in no header, so that adding a family recompiles no other.
void registerBasicOps(OpRegistry& ops);
void registerFusedElementwiseOp(OpRegistry& ops);

// array/
void registerBlockOps(OpRegistry& ops);
void registerDiagonalOps(OpRegistry& ops);
void registerFillingOps(OpRegistry& ops);
void registerFindingOps(OpRegistry& ops);
void registerGatherOps(OpRegistry& ops);
void registerJoiningOps(OpRegistry& ops);
void registerPaddingOps(OpRegistry& ops);
void registerReorderingOps(OpRegistry& ops);
void registerScatterOps(OpRegistry& ops);
void registerShapeOps(OpRegistry& ops);
void registerSortingOps(OpRegistry& ops);
void registerSliceOps(OpRegistry& ops);

// audio/
void registerWavOps(OpRegistry& ops);
void registerAudioFeatureOps(OpRegistry& ops);

// control/
void registerCallOps(OpRegistry& ops);
void registerListReaderOps(OpRegistry& ops);
void registerListWriterOps(OpRegistry& ops);
void registerOptionalOps(OpRegistry& ops);
void registerRoutingOps(OpRegistry& ops);
void registerStackOps(OpRegistry& ops);
void registerTensorArrayOps(OpRegistry& ops);

// image/
void registerBoxOps(OpRegistry& ops);
void registerImageCodingOps(OpRegistry& ops);
void registerColourOps(OpRegistry& ops);
void registerCropOps(OpRegistry& ops);
void registerProjectiveOps(OpRegistry& ops);
void registerRandomCropOps(OpRegistry& ops);
void registerResizeOps(OpRegistry& ops);
void registerSuppressionOps(OpRegistry& ops);

// math/
void registerActivationOps(OpRegistry& ops);
void registerArithmeticOps(OpRegistry& ops);
void registerCastOps(OpRegistry& ops);
void registerFakeQuantizationOps(OpRegistry& ops);
void registerFourierOps(OpRegistry& ops);
void registerLinearAlgebraOps(OpRegistry& ops);
void registerLogicOps(OpRegistry& ops);
void registerQuantizeOps(OpRegistry& ops);
void registerQuantizedLayerOps(OpRegistry& ops);
void registerReductionOps(OpRegistry& ops);
void registerSegmentOps(OpRegistry& ops);
void registerTranscendentalOps(OpRegistry& ops);

// nn/
void registerCtcOps(OpRegistry& ops);
void registerCudnnOps(OpRegistry& ops);
void registerDataFormatOps(OpRegistry& ops);
void registerFractionalPoolingOps(OpRegistry& ops);
void registerGruOps(OpRegistry& ops);
void registerLstmOps(OpRegistry& ops);
void registerNormalizationOps(OpRegistry& ops);
void registerPaddedConvolutionOps(OpRegistry& ops);
void registerPatchOps(OpRegistry& ops);
void registerPoolingOps(OpRegistry& ops);
void registerSoftmaxOps(OpRegistry& ops);

// product/
void registerConvolutionOps(OpRegistry& ops);
void registerDenseOps(OpRegistry& ops);
void registerEinsumOps(OpRegistry& ops);
void registerMatMulOps(OpRegistry& ops);

// random/
void registerCandidateOps(OpRegistry& ops);
void registerDistributionOps(OpRegistry& ops);
void registerRandomStreamOps(OpRegistry& ops);

// sparse/
void registerSparseArithmeticOps(OpRegistry& ops);
void registerCountingOps(OpRegistry& ops);
void registerRaggedOps(OpRegistry& ops);
void registerRaggedVariantOps(OpRegistry& ops);
void registerSparseRearrangingOps(OpRegistry& ops);
void registerSparseSerializingOps(OpRegistry& ops);
void registerSetOps(OpRegistry& ops);

// state/
void registerDatasetOps(OpRegistry& ops);
void registerDiagnosticOps(OpRegistry& ops);
void registerOptimizerOps(OpRegistry& ops);
void registerOutsideOps(OpRegistry& ops);
void registerQueueOps(OpRegistry& ops);
void registerTableOps(OpRegistry& ops);
void registerVariableUpdateOps(OpRegistry& ops);
void registerVariableOps(OpRegistry& ops);

// text/
void registerCrossOps(OpRegistry& ops);
void registerDecodingOps(OpRegistry& ops);
void registerStringEditingOps(OpRegistry& ops);
void registerExampleOps(OpRegistry& ops);
void registerStringFormattingOps(OpRegistry& ops);
void registerHashingOps(OpRegistry& ops);
void registerParsingOps(OpRegistry& ops);
void registerStringSplittingOps(OpRegistry& ops);
void registerUnicodeOps(OpRegistry& ops);

const OpRegistry& builtinOps() {
    static const OpRegistry registry = [] {
        OpRegistry ops;
        registerBasicOps(ops);
        registerFusedElementwiseOp(ops);
        registerBlockOps(ops);
        registerDiagonalOps(ops);
        registerFillingOps(ops);
        registerFindingOps(ops);
        registerGatherOps(ops);
        registerJoiningOps(ops);
        registerPaddingOps(ops);
        registerReorderingOps(ops);
        registerScatterOps(ops);
        registerShapeOps(ops);
        registerSortingOps(ops);
        registerSliceOps(ops);
        registerWavOps(ops);
        registerAudioFeatureOps(ops);
        registerCallOps(ops);
        registerListReaderOps(ops);
        registerListWriterOps(ops);
        registerOptionalOps(ops);
        registerRoutingOps(ops);
        registerStackOps(ops);
        registerTensorArrayOps(ops);
        registerBoxOps(ops);
        registerImageCodingOps(ops);
        registerColourOps(ops);
        registerCropOps(ops);
        registerProjectiveOps(ops);
        registerRandomCropOps(ops);
        registerResizeOps(ops);
        registerSuppressionOps(ops);
        registerActivationOps(ops);
        registerArithmeticOps(ops);
        registerCastOps(ops);
        registerFakeQuantizationOps(ops);
        registerFourierOps(ops);
        registerLinearAlgebraOps(ops);
        registerLogicOps(ops);
        registerQuantizeOps(ops);
        registerQuantizedLayerOps(ops);
        registerReductionOps(ops);
        registerSegmentOps(ops);
        registerTranscendentalOps(ops);
        registerCtcOps(ops);
        registerCudnnOps(ops);
        registerDataFormatOps(ops);
        registerFractionalPoolingOps(ops);
        registerGruOps(ops);
        registerLstmOps(ops);
        registerNormalizationOps(ops);
        registerPaddedConvolutionOps(ops);
        registerPatchOps(ops);
        registerPoolingOps(ops);
        registerSoftmaxOps(ops);
        registerConvolutionOps(ops);
        registerDenseOps(ops);
        registerEinsumOps(ops);
        registerMatMulOps(ops);
        registerCandidateOps(ops);
        registerDistributionOps(ops);
        registerRandomStreamOps(ops);
        registerSparseArithmeticOps(ops);
        registerCountingOps(ops);
        registerRaggedOps(ops);
        registerRaggedVariantOps(ops);
        registerSparseRearrangingOps(ops);
        registerSparseSerializingOps(ops);
        registerSetOps(ops);
        registerDatasetOps(ops);
        registerDiagnosticOps(ops);
        registerOptimizerOps(ops);
        registerOutsideOps(ops);
        registerQueueOps(ops);
        registerTableOps(ops);
        registerVariableUpdateOps(ops);
        registerVariableOps(ops);
        registerCrossOps(ops);
        registerDecodingOps(ops);
        registerStringEditingOps(ops);
        registerExampleOps(ops);
        registerStringFormattingOps(ops);
        registerHashingOps(ops);
        registerParsingOps(ops);
        registerStringSplittingOps(ops);
        registerUnicodeOps(ops);
        return ops;
    }();
    return registry;
}

const Op* findModelOp(std::string_view name) {
    return name.starts_with("_Fused") || name == "_ReadRef" ? nullptr : builtinOps().find(name);
}

}  // namespace tensorscope
