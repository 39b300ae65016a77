package solver;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class SolverTest {
  @Test
  public void solves() {
    // The build tool's own thread is still sending these lines when the solver runs.
    for (int line = 0; line < 3000; line++) {
      System.out.println();
    }
    assertEquals(12, Solver.solve(1));
  }
}
