"""Pictures of message passing: animations for the canvas, and the numbers beside it."""
