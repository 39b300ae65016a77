package sums;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

public class SumsTest {
  @Test
  public void testNext() {
    assertEquals(4, Sums.next(3));
  }

  @Test
  public void testTwice() {
    assertEquals(6, Sums.twice(3), Sums.platform());
  }
}
