package com.gzoltar.ant.listener;

import java.io.OutputStream;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import org.apache.tools.ant.taskdefs.optional.junit.JUnitResultFormatter;
import org.apache.tools.ant.taskdefs.optional.junit.JUnitTest;

/**
 * The formatter that build files written for GZoltar name. It has nothing to do, because the agent
 * finds the tests by itself. The test JVM finds it in the agent's jar.
 */
public final class JUnitFormatter implements JUnitResultFormatter {
  @Override
  public void startTestSuite(JUnitTest suite) {}

  @Override
  public void endTestSuite(JUnitTest suite) {}

  @Override
  public void setOutput(OutputStream out) {}

  @Override
  public void setSystemOutput(String out) {}

  @Override
  public void setSystemError(String err) {}

  @Override
  public void startTest(Test test) {}

  @Override
  public void endTest(Test test) {}

  @Override
  public void addError(Test test, Throwable error) {}

  @Override
  public void addFailure(Test test, AssertionFailedError failure) {}
}
