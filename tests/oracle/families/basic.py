"""Ops that pass values on, and TensorFlow 1's branches."""
import tensorflow as tf

from drawing import EVERY, INDICES, generator


def anything(g):
    return g.values(g.shape(), g.choice(EVERY), special=True)


@generator("Identity", "Snapshot", "StopGradient", "PreventGradient", "GuaranteeConst")
def identity(g, op):
    return g.op(op, input=anything(g))


@generator("IdentityN")
def identities(g, op):
    return g.op(op, input=[anything(g) for _ in range(g.integer(1, 3))])


@generator("EnsureShape", "PlaceholderWithDefault")
def declared_shape(g, op):
    value = anything(g)
    return g.op(op, input=value, shape=[g.choice([None, size]) for size in value.shape])


@generator("Size")
def size(g, op):
    return g.op(op, input=anything(g), out_type=g.choice(INDICES))


@generator("Switch", "Merge")
def branches(g, op):
    if_false, if_true = g.op("Switch", data=g.values(g.shape()), pred=g.values([], "bool"))
    return list(g.op("Merge", inputs=[tf.negative(if_false), tf.reshape(if_true, [-1])]))
