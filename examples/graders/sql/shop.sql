create table customers (id integer primary key, name text, city text);
create table products (id integer primary key, name text, price integer);
create table orders (
  id integer primary key, customer integer references customers,
  product integer references products, quantity integer, status text
);
insert into customers values
  (1, 'Bakery', 'Lyon'), (2, 'Hotel', 'Lyon'), (3, 'School', 'Porto'), (4, 'Clinic', 'Graz');
insert into products values (1, 'lamp', 30), (2, 'desk', 120), (3, 'chair', 45), (4, 'shelf', 80);
insert into orders values
  (1, 1, 1, 2, 'paid'), (2, 1, 3, 4, 'paid'), (3, 2, 2, 1, 'cancelled'), (4, 2, 1, 5, 'paid'),
  (5, 3, 3, 10, 'open'), (6, 3, 1, 1, 'paid'), (7, 1, 2, 1, 'open');
