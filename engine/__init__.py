"""Hopscope's engine: graphs, models, training, tracing and explanations."""
