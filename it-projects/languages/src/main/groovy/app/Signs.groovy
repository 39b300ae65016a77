package app

class Signs {
  static String of(int number) {
    if (number < 0) {
      return 'minus'
    }
    return 'plus'
  }
}
