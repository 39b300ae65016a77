package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class SaleTest {
  @Test
  void halves() {
    assertEquals(50, Prices.price(100, true));
  }
}
