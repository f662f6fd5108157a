# A made-up pair of VGA cameras with barrel distortion, 6 cm apart and askew by about a degree.
image_width: 640
image_height: 480
distortion_model: plumb_bob
K1: [700, 0, 322, 0, 700, 236, 0, 0, 1]
D1: [-0.2, 0.08, 0, 0]
K2: [704, 0, 315, 0, 704, 243, 0, 0, 1]
D2: [-0.21, 0.09, 0, 0]
R: [0.999896003, -0.012039383, -0.007939591, 0.011959385, 0.999878003, -0.010047485, 0.008059588, 0.009951488, 0.999918002]
T: [-0.06, 0.0004, 0.0005]
