package counter;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class PreviousTest {
  @Test
  public void previous() {
    assertEquals(Counter.previous(1), 0);
  }
}
