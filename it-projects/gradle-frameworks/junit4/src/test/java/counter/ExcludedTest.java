package counter;

public class ExcludedTest {
  @org.junit.Test
  public void wouldFail() {
    throw new AssertionError();
  }
}
