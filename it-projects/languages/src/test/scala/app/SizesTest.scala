package app

import org.junit.runner.RunWith
import org.scalatest.funsuite.AnyFunSuite
import org.scalatestplus.junit.JUnitRunner

@RunWith(classOf[JUnitRunner])
class SizesTest extends AnyFunSuite {
  test("some text") { assert(Sizes.of(Some("ab")) == 2) }

  test("no text") { assert(Sizes.of(None) == 0) }
}
