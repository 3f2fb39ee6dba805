// Reads a cell. voxca/automata/sandbox/cell.py lays out its bits, and defines every constant.

int water_in(int cell) { return cell & MASS_MASK; }
int oil_in(int cell) { return (cell >> OIL_SHIFT) & MASS_MASK; }
int mass_in(int cell) { return water_in(cell) + oil_in(cell); }
bool is_wet(int cell) { return cell >= 0 && (cell & MASSES) != 0; }
bool is_empty(int cell) { return (cell & (WHOLE | MASSES)) == 0; }
bool is_supported(int cell) { return (cell & SUPPORTED) != 0; }
int phase_of(int cell) { return cell < 0 ? (cell >> PHASE_SHIFT) & PHASE_MASK : OPEN; }

// An open cell counts as its main liquid, however little of it there is.
int kind_of(int cell) {
    if (cell < 0) return (cell >> KIND_SHIFT) & KIND_MASK;
    return mass_in(cell) == 0 ? AIR : water_in(cell) >= oil_in(cell) ? WATER : OIL;
}
