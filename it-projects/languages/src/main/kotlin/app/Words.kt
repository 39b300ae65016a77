package app

fun lengths(words: List<String>): List<Int> {
  return words.map {
    it.length
  }
}
