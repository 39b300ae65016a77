package notes;

public class Release {
  public static int number() {
    return 17;
  }
}
