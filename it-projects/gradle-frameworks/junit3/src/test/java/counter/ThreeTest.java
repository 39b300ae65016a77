package counter;

import junit.framework.TestCase;

public class ThreeTest extends TestCase {
  public void testNext() {
    assertEquals(2, Counter.next(1));
  }

  public void testPrevious() {
    assertEquals(0, Counter.previous(1));
  }
}
