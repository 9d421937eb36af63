"""What a discussion came to, built once for every interface. Whoever shows these texts makes them safe."""
