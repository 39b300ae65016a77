package sums

import spock.lang.Specification

class SumsTest extends Specification {
  def 'next adds one'() {
    expect:
    Sums.next(number) == number + 1

    where:
    number = 3
  }

  def 'twice doubles'() {
    expect:
    assert Sums.twice(3) == 6 : Sums.platform()
  }
}
