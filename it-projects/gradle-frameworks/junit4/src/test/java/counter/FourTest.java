package counter;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class FourTest {
  @Parameterized.Parameter public int number;

  @Parameterized.Parameters(name = "<{0}>")
  public static Object[] numbers() {
    return new Object[] {1, 2};
  }

  @Test
  public void next() {
    assertEquals(number + 1, Counter.next(number));
  }

  @Test
  public void previous() {
    assertEquals(number - 1, Counter.previous(number));
  }
}
