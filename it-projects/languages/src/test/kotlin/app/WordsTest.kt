package app

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class WordsTest {
  @Test fun `no words`() = assertEquals(listOf<Int>(), lengths(listOf()))

  @Test fun `one word`() = assertEquals(listOf(2), lengths(listOf("ab")))
}
