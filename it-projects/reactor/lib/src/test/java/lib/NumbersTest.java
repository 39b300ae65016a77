package lib;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class NumbersTest {
  @Test
  void doubles() {
    assertEquals(4, Numbers.twice(2));
  }
}
