# The reader has downloaded a class from Canvas, and one from Moodle with its worksheet.
moodle="Jane Doe_45_assignsubmission_file"
mkdir "$moodle"
echo 'int main() {}' | tee doejane_123_9876_mp1.cu >"$moodle/mp1.cu"
python3 -m zipfile -c submissions.zip doejane_123_9876_mp1.cu
python3 -m zipfile -c download.zip "$moodle"
cat >Grades.csv <<END
Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed"
"Participant 45","Jane Doe","Submitted for grading",,10.00,Yes
END
