"""Each declares a `Sampler`, which the registry finds. Its name also joins `SamplerChoice`."""
