<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tensorflow-graph">
    <comment>TensorFlow graph</comment>
    <glob pattern="saved_model.pb" weight="60"/>
    <glob pattern="*.ckpt*.meta" weight="60"/>
    <glob pattern="*.pb" weight="30"/>
    <glob pattern="*.pbtxt" weight="30"/>
  </mime-type>
  <mime-type type="application/x-tensorflow-checkpoint">
    <comment>TensorFlow checkpoint</comment>
    <glob pattern="variables.index"/>
    <glob pattern="*ckpt*.index"/>
    <glob pattern="*.data-?????-of-?????"/>
  </mime-type>
  <mime-type type="application/x-tensors">
    <comment>Stored tensors</comment>
    <glob pattern="*.npy"/>
    <glob pattern="*.npz"/>
    <glob pattern="*.safetensors"/>
  </mime-type>
</mime-info>
