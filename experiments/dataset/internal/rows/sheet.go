package rows

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"
)

// UncalculatedFormula is the text of a cell whose formula has no saved result.
const UncalculatedFormula = "#UNCALCULATED"

// sheetParser streams the rows of a sheet's XML.
type sheetParser struct {
	workbook *Workbook
	location string
	input    *io.LimitedReader // its limit is reset after each row
	decoder  *xml.Decoder
	elements []string // the names of the open elements, outermost first

	row  Row
	cell sheetCell
	text []byte // of the current cell's value
}

// sheetCell is what the XML says of a cell, other than its value.
type sheetCell struct {
	columnIndex int
	styleIndex  int
	valueType   string
	hasFormula  bool
	hasValue    bool
}

func newSheetParser(workbook *Workbook, location string, content io.Reader) *sheetParser {
	input := &io.LimitedReader{R: content}
	return &sheetParser{workbook: workbook, location: location, input: input, decoder: newXMLDecoder(input)}
}

func (p *sheetParser) readRow() (Row, error) {
	p.input.N = maxSheetRowBytes
	for {
		token, err := p.decoder.RawToken()
		switch {
		case p.input.N == 0:
			return Row{}, newLimitError(p.location, maxSheetRowBytes>>20, "MiB in a row")
		case errors.Is(err, io.EOF) && len(p.elements) == 0:
			return Row{}, io.EOF
		case errors.Is(err, io.EOF):
			err = io.ErrUnexpectedEOF
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = p.startElement(token)
		case xml.CharData:
			if p.isInValue() {
				p.text = append(p.text, token...)
			}
		case xml.EndElement:
			if err = p.endElement(token.Name.Local); err == nil && token.Name.Local == "row" && p.getOpenElement(0) == "sheetData" {
				return p.row, nil
			}
		}
		if err != nil {
			return Row{}, newUnreadableError(p.location, err)
		}
	}
}

// getOpenElement returns the name of the innermost open element, or of its ancestor at that distance.
func (p *sheetParser) getOpenElement(distance int) string {
	if distance >= len(p.elements) {
		return ""
	}
	return p.elements[len(p.elements)-1-distance]
}

// isInValue reports whether text belongs to a cell's value, and not to its formula or a phonetic guide.
func (p *sheetParser) isInValue() bool {
	element := p.getOpenElement(0)
	return element == "v" || element == "t" && p.getOpenElement(1) != "rPh"
}

func (p *sheetParser) startElement(element xml.StartElement) (err error) {
	const maxDepth = 100
	if p.elements = append(p.elements, element.Name.Local); len(p.elements) > maxDepth {
		return errors.New("its XML is nested too deeply")
	}
	switch element.Name.Local {
	case "row":
		p.row = Row{LineNumber: p.row.LineNumber + 1, Cells: p.row.Cells[:0]}
		p.cell.columnIndex = -1
		for _, attribute := range element.Attr {
			if attribute.Name.Local == "r" {
				p.row.LineNumber, err = strconv.Atoi(attribute.Value)
			}
		}
	case "c":
		err = p.startCell(element.Attr)
	case "f":
		p.cell.hasFormula = true
	case "v", "is":
		p.cell.hasValue = true
	}
	return err
}

func (p *sheetParser) startCell(attributes []xml.Attr) (err error) {
	p.cell = sheetCell{columnIndex: p.cell.columnIndex + 1}
	p.text = p.text[:0]
	for _, attribute := range attributes {
		switch attribute.Name.Local {
		case "r":
			var columnNumber int
			columnNumber, _, err = excelize.CellNameToCoordinates(attribute.Value)
			p.cell.columnIndex = columnNumber - 1
		case "s":
			p.cell.styleIndex, _ = strconv.Atoi(attribute.Value) // an invalid style is the default one
		case "t":
			p.cell.valueType = attribute.Value
		}
	}
	return err
}

func (p *sheetParser) endElement(name string) error {
	if p.getOpenElement(0) != name {
		return fmt.Errorf("the end tag %q does not match its start tag", name)
	}
	p.elements = p.elements[:len(p.elements)-1]
	if name != "c" || p.getOpenElement(0) != "row" {
		return nil
	}
	text, err := p.workbook.formatCell(p.cell, string(p.text))
	if text != "" {
		for len(p.row.Cells) <= p.cell.columnIndex {
			p.row.Cells = append(p.row.Cells, "")
		}
		p.row.Cells[p.cell.columnIndex] = text
	}
	return err
}

// formatCell returns the text of a cell with the given stored value.
func (w *Workbook) formatCell(cell sheetCell, value string) (string, error) {
	if cell.hasFormula {
		isEmptyText := cell.hasValue && cell.valueType == "str"
		// A program that asks for a calculation on load writes 0 or 0.0 as the placeholder of a result.
		if value == "" && !isEmptyText || (value == "0" || value == "0.0") && w.isUncalculated {
			return UncalculatedFormula, nil
		}
	}
	switch {
	case value == "":
		return "", nil
	case cell.valueType == "s":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(w.sharedStrings) {
			return "", fmt.Errorf("there is no shared string %q", value)
		}
		return w.sharedStrings[index], nil
	case cell.valueType == "b" && value == "0":
		return "FALSE", nil
	case cell.valueType == "b":
		return "TRUE", nil
	case cell.valueType != "" && cell.valueType != "n":
		return unescapeText(value), nil
	case cell.styleIndex < 0 || cell.styleIndex >= len(w.styleFormats):
		return value, nil
	}
	return w.formatNumber(value, w.styleFormats[cell.styleIndex]), nil
}

func (w *Workbook) formatNumber(text string, format cellFormat) string {
	if format == plainFormat {
		return text
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return text
	}
	if format == percentFormat {
		// A spreadsheet keeps 15 digits; the rest is the error of dividing by 100.
		return strconv.FormatFloat(100*value, 'g', 15, 64) + "%"
	}
	const halfSecond = 0.5 / (24 * 60 * 60) // a computed midnight may fall just short
	date, err := excelize.ExcelDateToTime(math.Floor(value+halfSecond), w.hasEpoch1904)
	if err != nil {
		return text
	}
	return date.Format(time.DateOnly)
}
