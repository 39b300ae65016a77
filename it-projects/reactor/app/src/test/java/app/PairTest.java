package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PairTest {
  @Test
  void doubles() {
    assertEquals(200, Prices.forTwo(100));
  }
}
