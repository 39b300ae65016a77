package notes;

import static org.junit.Assert.assertEquals;
import static org.mockito.Mockito.CALLS_REAL_METHODS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockStatic;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;
import org.mockito.MockedStatic;

/** Mockito rewrites the very classes of the JDK that reuse watches. */
@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class MocksTest {
  private final File note = new File("note.txt");

  @Test public void mocksAFile() throws IOException {
    assertEquals("none", Notes.read(mock(File.class)));
  }

  @Test public void mocksAnInterface() {
    assertEquals(0, mock(Shelf.class).size());
  }

  @Test public void mocksFiles() throws IOException {
    try (MockedStatic<Files> files = mockStatic(Files.class)) {
      files.when(() -> Files.readString(note.toPath())).thenReturn("mocked");
      assertEquals("mocked", Notes.read(note));
    }
  }

  @Test public void mocksTheLocale() {
    try (MockedStatic<Locale> locale = mockStatic(Locale.class, CALLS_REAL_METHODS)) {
      locale.when(Locale::getDefault).thenReturn(Locale.KOREAN);
      assertEquals("ko", Notes.language());
    }
  }

  @Test public void readsAfterTheMocks() throws IOException {
    assertEquals("hello", Notes.read(note));
  }
}
