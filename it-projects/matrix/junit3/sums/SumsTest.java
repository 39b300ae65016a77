package sums;

import junit.framework.TestCase;

public class SumsTest extends TestCase {
  public void testNext() {
    assertEquals(4, Sums.next(3));
  }

  public void testTwice() {
    assertEquals(Sums.platform(), 6, Sums.twice(3));
  }
}
