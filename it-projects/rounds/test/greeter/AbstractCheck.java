package greeter;

import org.junit.Test;

/** No round may take this for a test class. */
public abstract class AbstractCheck {
  @Test
  public void inherited() {}
}
