package notes;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;

public class Notes {
  public static String read(File file) throws IOException {
    return file.exists() ? Files.readString(file.toPath()) : "none";
  }

  public static String language() {
    return Locale.getDefault().getLanguage();
  }
}
