int triple(int x) { return x * FACTOR; }
