"""Fused recurrent cells, and connectionist temporal classification."""
import numpy as np

from drawing import FLOATS, generator


def lstm_inputs(g, leading):
    """Gives the inputs that all LSTM ops share, and the shape of a step's value."""
    batch, inputs, units = g.integer(1, 3), g.size(), g.size()
    shapes = dict(x=leading + [batch, inputs], cs_prev=[batch, units], h_prev=[batch, units],
                  w=[inputs + units, 4 * units], wci=[units], wcf=[units], wco=[units], b=[4 * units])
    arguments = {name: g.values(shape, "float32", -1, 1) for name, shape in shapes.items()}
    if leading:
        arguments["seq_len_max"] = g.array(g.choice([leading[0], g.integer(1, leading[0])]), "int64")
    g.tolerance(1e-4)
    return dict(arguments, use_peephole=g.flag()), leading + [batch, units]


@generator("LSTMBlockCell", "BlockLSTM", "BlockLSTMV2")
def lstm(g, op):
    arguments, shape = lstm_inputs(g, [] if "Cell" in op else [g.integer(1, 4)])
    if op != "BlockLSTMV2":
        arguments["forget_bias"] = g.real(0, 1)
    outputs = g.op(op, cell_clip=g.choice([-1.0, 0.0, 0.5]), **arguments)
    is_whole = arguments.get("seq_len_max", shape[0]) == shape[0]
    return outputs if is_whole else [outputs.cs, outputs.h]  # TensorFlow leaves the others' later steps unset


@generator("LSTMBlockCellGrad", "BlockLSTMGrad", "BlockLSTMGradV2")
def lstm_grad(g, op):
    arguments, shape = lstm_inputs(g, [] if "Cell" in op else [g.integer(1, 3)])
    names = ["i", "cs", "f", "o", "ci", "co", "cs_grad", "h_grad"] + ([] if "Cell" in op else ["h"])
    return g.op(op, **arguments, **{name: g.values(shape, "float32", -1, 1) for name in names})


@generator("GRUBlockCell", "GRUBlockCellGrad")
def gru(g, op):
    batch, inputs, units = g.integer(1, 3), g.size(), g.size()
    shapes = dict(x=[batch, inputs], h_prev=[batch, units], w_ru=[inputs + units, 2 * units],
                  w_c=[inputs + units, units], b_ru=[2 * units], b_c=[units])
    if op == "GRUBlockCellGrad":
        shapes.update(dict.fromkeys(["r", "u", "c", "d_h"], [batch, units]))
    return g.op(op, **{name: g.values(shape, "float32", -1, 1) for name, shape in shapes.items()})


def sequences(g, shortest):
    steps, batch, classes = g.size(2), g.integer(1, 3), g.integer(3, 6)
    g.tolerance(1e-4)
    return dict(inputs=g.values([steps, batch, classes], g.choice(FLOATS)),
                sequence_length=g.values([batch], "int32", shortest, steps))


@generator("CTCGreedyDecoder")
def greedy_decoder(g, op):
    return g.op(op, merge_repeated=g.flag(), blank_index=g.integer(-2, 2), **sequences(g, 0))


@generator("CTCBeamSearchDecoder")
def beam_search_decoder(g, op):
    width = g.choice([1, 2, 5, 20])
    return g.op(op, beam_width=width, top_paths=g.integer(1, min(width, 3)), merge_repeated=g.flag(), **sequences(g, 1))


@generator("CTCLoss")
def ctc_loss(g, op):
    g.may_be_refused()
    arguments = sequences(g, 1)
    _, batch, classes = arguments["inputs"].shape
    indices = np.array([[row, i] for row in range(batch) for i in range(g.integer(1, 3))], np.int64)
    return g.op(op, labels_indices=indices, labels_values=g.values([len(indices)], "int32", 0, classes - 2),
                preprocess_collapse_repeated=g.flag(), ctc_merge_repeated=g.flag(),
                ignore_longer_outputs_than_inputs=g.flag(0.8), **arguments)
