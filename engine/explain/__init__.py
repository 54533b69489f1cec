"""Explanations of single predictions. Each method declares an `Explainer`, in its family."""
