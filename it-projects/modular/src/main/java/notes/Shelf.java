package notes;

interface Shelf {
  int size();
}
