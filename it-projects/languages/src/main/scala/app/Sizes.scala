package app

object Sizes {
  def of(value: Option[String]): Int = value match {
    case Some(text) =>
      text.length
    case None =>
      sys.error("seeded")
  }
}
