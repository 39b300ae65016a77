package dice;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class DiceNg {
  @Test
  public void one() {
    assertEquals(1, Dice.one());
  }

  @Test
  public void six() {
    assertEquals(6, Dice.six());
  }
}
