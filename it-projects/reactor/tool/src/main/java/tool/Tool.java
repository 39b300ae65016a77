package tool;

public interface Tool {
  static int unused() {
    return 0;
  }
}
