package greeter;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;

/** Once greet() answers what it has learnt, the second test needs the first. */
@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class GreeterTest {
  @Test
  public void t1Learns() {
    Greeter.learn("hello");
  }

  @Test
  public void t2Greets() {
    assertEquals("hello", Greeter.greet());
  }

  @Test
  public void t3Doubles() {
    assertEquals(6, Greeter.twice(3));
  }

  @Test
  public void t4ReadsTheClock() {
    assertTrue(System.currentTimeMillis() > 0);
  }
}
