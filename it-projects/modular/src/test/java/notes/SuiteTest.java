package notes;

import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestSuite;

public class SuiteTest extends TestCase {
  public static Test suite() {
    TestSuite suite = new TestSuite("by hand");
    suite.addTest(new SuiteTest("isInItsModule"));
    suite.addTest(new SuiteTest("getsTheBaseRelease"));
    return suite;
  }

  public SuiteTest(String name) { super(name); }

  public void isInItsModule() { assertEquals("notes", Notes.class.getModule().getName()); }

  public void getsTheBaseRelease() { assertEquals(11, Release.number()); }

  public void testIsLeftOutOfTheSuite() { fail(); }
}
