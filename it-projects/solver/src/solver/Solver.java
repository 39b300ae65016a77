package solver;

public final class Solver {
  public static long solve(long seed) {
    long x = seed;
    for (int i = 0; i < 50_000_000; i++) {
      x = x * 6364136223846793005L + 1 ^ x >>> 29;
    }
    return x & 0xff;
  }
}
