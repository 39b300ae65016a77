package counter;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;
import static org.junit.Assert.fail;

import java.io.File;
import java.util.ArrayList;
import java.util.Locale;
import org.junit.Test;
import org.junit.experimental.categories.Category;

/** Passes only with all that the build script gives to the task `test`. */
public class OptionsTest {
  public interface Unwanted {}

  @Test
  public void hasItsOptions() throws Exception {
    assertEquals("by test", System.getProperty("overridden"));
    assertEquals("yes", System.getProperty("provided"));
    assertEquals("yes", System.getProperty("late"));
    assertEquals("yes", System.getProperty("added.0"));
    assertNull(System.getProperty("added.1"));
    assertEquals("yes", System.getenv("FROM_SCRIPT"));
    assertEquals("tr", Locale.getDefault().getLanguage());
    assertTrue(Runtime.getRuntime().maxMemory() < 130 << 20);
    assertTrue(new File("prepared.txt").exists());
    String.class.getDeclaredField("value").setAccessible(true);
    ArrayList.class.getDeclaredField("size").setAccessible(true);
  }

  @Test
  public void inheritsTheEnvironment() {
    assertNull(System.getenv("SPOILER"));
  }

  @Test
  public void filteredOut() {
    fail();
  }

  @Test
  @Category(Unwanted.class)
  public void inAnUnwantedCategory() {
    fail();
  }
}
