package app

import spock.lang.Specification

class SignsTest extends Specification {
  def 'zero is plus'() {
    expect:
    Signs.of(0) == 'plus'
  }

  def '#number is #sign'() {
    expect:
    Signs.of(number) == sign

    where:
    number | sign
    -1     | 'minus'
    1      | 'plus'
  }
}
