package sums;

import static org.testng.AssertJUnit.assertEquals;

import org.testng.annotations.Test;

public class SumsTest {
  @Test
  public void testNext() {
    assertEquals(4, Sums.next(3));
  }

  @Test
  public void testTwice() {
    assertEquals(Sums.platform(), 6, Sums.twice(3));
  }
}
