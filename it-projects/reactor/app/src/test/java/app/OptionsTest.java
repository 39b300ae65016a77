package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class OptionsTest {
  @Test
  void seesTheParentsOption() {
    assertEquals("from the parent", System.getProperty("greeting"));
  }
}
