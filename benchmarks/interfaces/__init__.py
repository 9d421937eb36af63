"""The features as each interface offers them. A function takes an `Input`, and gives the seconds."""
