package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ExcludedTest {
  @Test
  void wouldFail() {
    assertEquals(0, Prices.forTwo(1));
  }
}
