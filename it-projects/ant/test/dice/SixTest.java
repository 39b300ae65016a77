package dice;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class SixTest {
  @Test
  public void six() {
    assertEquals(6, Dice.six());
  }
}
