package sums

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class SumsTest {
  @Test
  fun `next adds one`() = assertEquals(listOf(4), listOf(3).map(Sums::next))

  @Test
  fun `twice doubles`() = assertEquals(6, Sums.twice(3)) { Sums.platform() }
}
